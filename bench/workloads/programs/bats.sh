#!/bin/bash
# A bats suite of ten tests.
# size: 1
# peers: bash
mkdir -p links
ln -sf "$SHELL" links/bash
for ((i = 0; i < N; i++)); do
    PATH=$PWD/links:$PATH bats --tap suite.bats || exit
done
