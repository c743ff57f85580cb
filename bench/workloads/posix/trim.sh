#!/bin/sh
# Taking paths and addresses apart with prefix and suffix removal.
# size: 20000
length=0 i=0
while [ $((i += 1)) -le "$N" ]; do
    url="https://user@mirror$i.example.org:8080/pub/releases/tool-1.$i.tar.gz?download=1"
    rest=${url#*://}
    host=${rest%%/*}
    host=${host#*@}
    path=/${rest#*/}
    path=${path%%\?*}
    file=${path##*/}
    version=${file%.tar.*}
    length=$((length + ${#host} + ${#version}))
done
echo "${url%%:*} ${host%:*} ${path%/*} ${version#*-} $length"
