a: deep
