#!/bin/sh
echo a; echo b >&2; printf "c\r\nd"
