#!/bin/bash
# Loading bash-completion and git's completions, and completing with them.
# size: 5
# peers: bash
for ((round = 0; round < N; round++)); do
    . /usr/share/bash-completion/bash_completion
    . /usr/share/bash-completion/completions/git
    COMP_WORDS=(git log --pre) COMP_CWORD=2 COMP_LINE='git log --pre' COMP_POINT=13
    __git_wrap__git_main git --pre log
done
printf '%s\n' "${COMPREPLY[@]}"
complete -p | wc -l
