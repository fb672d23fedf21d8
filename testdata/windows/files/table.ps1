& $env:PROGRAM -NoProfile -InputFormat None -Command 'exit 6'
[pscustomobject]@{ a = 1 }
