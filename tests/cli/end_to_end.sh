#!/usr/bin/env bash
# end_to_end.sh YAGURA: help, exit codes and closed streams, as a script meets them.
set -euo pipefail
yagura=$1
script=$(realpath "$0")
cd "$(mktemp -d)"
trap 'rm -r "$PWD"' EXIT
trap 'echo "line $LINENO failed" >&2' ERR

# expect CODE TEXT ARGUMENT...: yagura exits with that code, and says that on either stream.
expect() {
  local code=0 said
  said=$("$yagura" "${@:3}" 2>&1) || code=$?
  [[ $code == "$1" && $said == *"$2"* ]] && return
  echo "yagura ${*:3}: wanted $1 and '$2', but got $code and: $said" >&2
  exit 1
}

# Counts the commands at and below one, each of which must show an example of itself.
commands=0
check_help() {
  local name
  "$yagura" "$@" --help | sed -n '/^Example/,$p' | grep -F "yagura $*" >/dev/null
  commands=$((commands + 1))
  for name in $("$yagura" "$@" --help | sed -n '/^Subcommands/I,/^Example/s/^  \([a-z]\+\)  .*/\1/p'); do
    check_help "$@" "$name"
  done
}
set -E
check_help
((commands > 25))

expect 0 "Yagura " --version
expect 2 "analyze"
expect 2 "summary" data
expect 2 "there is no command 'anlyze'" anlyze game.kif
expect 2 "there is no command 'sum'" data sum
expect 2 "yagura perft --help" perft x
expect 2 "unknown device 'gpu'" doctor --device gpu
expect 1 "absent.kif" analyze absent.kif

mkdir "棋譜 1"
printf 'PI\r\n+\r\n+7776FU\r\n-3334FU\r\n%%TORYO\r\n' >"棋譜 1/good.CSA"
quick=(--model synthetic --nodes 20)
expect 0 "2 moves. Resignation: White wins" analyze "棋譜 1" "${quick[@]}" -o notes
expect 1 "--force" analyze "棋譜 1" "${quick[@]}" -o notes
expect 0 "" convert notes/good.kif again.sfen
grep -q "moves 7g7f 3c3d" again.sfen
expect 1 "is an input too" convert notes notes/good.kif --force
tar czf games.tgz "棋譜 1"
expect 0 "1 game" convert games.tgz unpacked.sfen
cmp again.sfen unpacked.sfen
expect 0 "" convert games.tgz unpacked.hcpe3
printf '手合割：左七枚落ち\n' >seven.kifu
expect 0 "" convert seven.kifu drawn.kifu
expect 0 "" convert seven.kifu seven.sfen
grep -v 手合割 drawn.kifu >unnamed.kifu
expect 0 "" convert unnamed.kifu unnamed.sfen
cmp seven.sfen unnamed.sfen
printf 'PI\n+\n+7775FU\n' >"棋譜 1/bad.csa"
expect 1 "bad.csa:3" analyze "棋譜 1" "${quick[@]}" -o pages --format html
grep -q "<svg" pages/good.html

network=$(dirname "$script")/../stored/0.1/network.safetensors
expect 0 "parameters" convert "$network" half.safetensors --half
(($(stat -c %s half.safetensors) < $(stat -c %s "$network")))
expect 1 "--half is for" convert "$network" half.onnx --half
expect 0 '"games":4,"wins":0,"draws":4' duel half.safetensors "$network" --games 4 --playouts 8,4 --max-moves 6 --device cpu --json
expect 0 '"games":10,' duel --playouts 2 synthetic synthetic --games 010 --max-moves 6 --json
expect 1 "must be even" duel synthetic synthetic --games 3
mkfifo duel.log
"$yagura" duel synthetic synthetic --games 1000000 --json >duel.json 2>duel.log &
{
  read -r _ # It has begun.
  kill $!
  grep -F "finished pairs" >/dev/null
} <duel.log
wait $! && exit 1
grep -qF '"wins":' duel.json

"$yagura" perft 1 >/dev/full 2>&1 && exit 1
"$yagura" perft 1 >&- 2>/dev/null && exit 1
# The complaint about the bad game is printed while the data files are open.
"$yagura" prepare "棋譜 1" --min-moves 1 -o heard >/dev/null 2>&1
"$yagura" prepare "棋譜 1" --min-moves 1 -o unheard >/dev/null 2>&-
diff -r heard unheard
