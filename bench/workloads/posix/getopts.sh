#!/bin/sh
# Parsing options with getopts.
# size: 10000
parse() {
    OPTIND=1 verbose=0
    while getopts vqo:n:I: option; do
        case $option in
        v) verbose=$((verbose + 1)) ;;
        q) verbose=0 ;;
        o) output=$OPTARG ;;
        n) total=$((total + OPTARG)) ;;
        I) include=$OPTARG ;;
        *) return 2 ;;
        esac
    done
    shift $((OPTIND - 1))
    first=$1
}
total=0 i=0
while [ $((i += 1)) -le "$N" ]; do
    parse -vv -o "out$i" -n 3 -Iinclude -q -v -- input more
done
echo "$verbose $output $total $include $first"
