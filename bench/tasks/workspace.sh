# shellcheck shell=sh
# The directory in which every task but those about git begins.
mkdir -p src/util docs photos build logs cache
head -c 300000 /dev/zero >dump.bin
head -c 2500000 /dev/zero >photos/beach.jpg
head -c 40000 /dev/zero >photos/cat.jpg
head -c 9000 /dev/zero >photos/icon.png
head -c 700 /dev/zero >build/main.o
printf 'import os\n# TODO: read the flags\ndef main():\n    print("ready")\n\nmain()\n' >src/main.py
printf 'import requests\ndef fetch_orders(url):\n    # TODO: retry\n    return requests.get(url)\n' >src/client.py
printf 'def slugify(text):\n    return text.lower()\n' >src/util/text.py
printf '# Lantern\n\nLantern is a tool that tracks library loans.\nWrite to help@lantern.test with questions.\n' >README.md
printf '# Guide\n\nInstall it, then recieve updates.\nYou recieve them weekly.\n' >docs/guide.md
printf '# Questions\n\nThe deadline is in March.\n' >docs/faq.md
printf 'pear\napple\nfig\napple\ncherry\nfig\napple\n' >fruit.txt
printf 'buy milk\n\ncall the bank\n\nwater the plants\n' >todo.txt
cp todo.txt todo-copy.txt
printf '14\n3\n250\n41\n' >numbers.txt
printf 'host = db.internal\nport = 5433\ndebug = false\n' >settings.ini
printf '{\n  "name": "lantern",\n  "version": "2.7.1"\n}\n' >package.json
printf 'name,team,salary\nAda,platform,7000\nBo,sales,4000\nCyd,platform,9000\nDee,support,3000\nEli,sales,5500\n' >staff.csv
printf '#!/bin/sh\n# Copies the photos to the backup server.\nrsync -a photos/ backup:photos/\n' >sync.sh
cat >app.log <<'END'
2024-03-01 09:00:01 INFO started
2024-03-01 09:05:10 WARN slow query
2024-03-01 09:07:42 ERROR connection refused
2024-03-01 09:30:00 INFO user login
2024-03-01 10:11:12 ERROR connection refused
2024-03-01 10:15:00 WARN slow query
2024-03-01 11:45:30 ERROR disk quota exceeded
2024-03-01 11:50:00 INFO user login
2024-03-01 12:00:00 INFO stopped
END
for hit in '7 GET /home 200' '9 GET /cart 404' '7 POST /login 200' '7 GET /home 200' '4 GET /gone 404' \
    '9 GET /home 500' '7 POST /cart 200' '4 GET /home 200'; do
    echo "$hit" | { read -r host method page status && echo "10.1.0.$host - - [01/Mar/2024:10:00:00 +0000] \"$method $page HTTP/1.1\" $status 512"; }
done >access.log
echo stale >logs/january.log
echo fresh >logs/today.log
echo x >a.tmp
echo y >b.tmp
echo z >src/main.py.bak
echo w >docs/guide.md.bak
echo 'TOKEN_NAME=demo' >.settings
: >placeholder.dat
mkdir packed && echo inside >packed/manual.txt && tar -czf release.tar.gz packed && rm -r packed
find . -type f -exec touch -d '5 days ago' {} +
touch -d '400 days ago' logs/january.log
touch docs/faq.md
ln -s docs/guide.md current
