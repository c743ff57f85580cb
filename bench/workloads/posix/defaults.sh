#!/bin/sh
# Default values and quoting in assignments.
# size: 40000
name=service empty='' i=0
while [ $((i += 1)) -le "$N" ]; do
    unset port
    : "${port:=8080}"
    flags="${debug:+-g }-O${level:-2} ${empty:--DNAME='$name'}"
    line="${prefix-/usr/local}/bin/$name --port=$port ${name:+--id=$name-$i} $flags"
done
echo "$line"
