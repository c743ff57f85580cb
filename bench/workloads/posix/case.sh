#!/bin/sh
# Sorting file names into kinds with case.
# size: 10000
code=0 docs=0 packed=0 hidden=0 other=0 i=0
while [ $((i += 1)) -le "$N" ]; do
    for name in main.c README notes.md "backup-$i.tar.gz" .profile lib/util.h IMG_0042.JPG Makefile; do
        case $name in
        *.[ch] | *.rs | Makefile) code=$((code + 1)) ;;
        *.md | *.txt | README*) docs=$((docs + 1)) ;;
        *-[0-9]*.tar.* | *.zip) packed=$((packed + 1)) ;;
        .?*) hidden=$((hidden + 1)) ;;
        *) other=$((other + 1)) ;;
        esac
    done
done
echo "$code $docs $packed $hidden $other"
