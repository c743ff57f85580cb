#!/bin/sh
# Capturing what functions and builtins print.
# size: 4000
base() { echo "${1##*/}"; }
padded() { printf '%05d' "$1"; }
label() { echo "$(base "$1")-$(padded "$2")"; }
i=0
while [ $((i += 1)) -le "$N" ]; do
    name=$(label /var/log/syslog "$i")
done
echo "$name"
