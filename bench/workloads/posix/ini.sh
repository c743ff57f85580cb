#!/bin/sh
# An INI parser: read, case and trimming together.
# size: 10
keys=0 i=0
while [ $((i += 1)) -le "$N" ]; do
    while IFS= read -r line; do
        line=${line#"${line%%[! ]*}"}
        case $line in
        '' | '#'*) continue ;;
        \[*\])
            section=${line#?}
            section=${section%?}
            ;;
        *=*) key=${line%% =*} value=${line#*= } keys=$((keys + 1)) ;;
        esac
    done <settings.ini
done
echo "$keys $section.$key=$value"
