# shellcheck shell=sh
# The directory in which the tasks about git begin.
git init -q -b main
git config user.name Tester
git config user.email tester@example.test
commit() {
    git add -A
    git commit -q --author="$1 <$1@example.test>" -m "$2"
}
echo '# Notes' >README.md
commit Mira 'Start the project'
echo 'parse = 1' >parser.py
commit Mira 'Add the parser'
git tag v0.1
git branch experiment
echo 'serve = 1' >server.py
commit Mira 'Add the server'
git tag v0.2
echo 'parse = 2' >parser.py
commit Jonas 'Fix the overflow'
git remote add origin https://git.example.test/lantern.git
echo 'More.' >>README.md
echo idea >scratch.txt
