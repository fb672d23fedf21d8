dependencies: [{role: needed, port_number: parameter}]
