#!/bin/sh
echo "${0##*/} in $PWD as $(id -un), with $A"
for word; do echo "<$word>"; done
echo said >&2
