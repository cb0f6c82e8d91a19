#!/usr/bin/env bash
# usage: screenshot.sh BIN PICTURE [COMMAND...]
#
# Starts a small community on loopback, lets it trade, and photographs quid-gui on a virtual screen: the torrents as
# PICTURE, and the catalogue as browse.png beside it. A COMMAND then runs on that screen, with the window still open and
# its daemon's folder in $QUID_DIR.
set -euo pipefail
bin=$(readlink -f "$1")
picture=$2
shift 2

stage=$(mktemp -d -t quid-XXXX)
trap 'kill $(jobs -p) 2>/dev/null; wait; rm -rf "$stage"' EXIT
export HOME=$stage XDG_RUNTIME_DIR=$stage LC_ALL=C.UTF-8
unset XDG_CONFIG_HOME XDG_DATA_HOME WAYLAND_DISPLAY DBUS_SESSION_BUS_ADDRESS
base_port=$((20000 + RANDOM % 10000))
declare -A port=([bank]=$base_port [me]=$((base_port + 1)) [seller]=$((base_port + 2)) [neighbour]=$((base_port + 3)))

# on MEMBER COMMAND...
on() {
    "$bin/quid" "${@:2}" --dir "$stage/$1" &>"$stage/output" || ! tail -n 1 "$stage/output" >&2
}

retry() {
    for _ in {1..300}; do
        "$@" 2>/dev/null && return
        sleep 0.2
    done
    "$@"
}

# noise PATH MEBIBYTES
noise() {
    mkdir -p "$(dirname "$stage/$1")"
    head -c "$2M" /dev/urandom >"$stage/$1"
}

# share MEMBER PATH [OPTION...]
share() {
    on "$1" create "$stage/$2" -o "$stage/${2##*/}.torrent" "${@:3}"
}

# publish MEMBER NAME DESCRIPTION TAG TAG
publish() {
    on "$1" publish "$2" --description "$3" --tag "$4" --tag "$5"
}

# photograph FILE
photograph() {
    xwd -silent -id "$window" | xwdtopnm -quiet | pamdepth 255 | pnmtopng -compression 9 >"$1"
}

# fetch MEMBER NAME SOURCE [OPTION...]
fetch() {
    local folder=$stage/Downloads
    [[ $1 == me ]] || folder=$stage/$1-downloads
    on "$1" add "$stage/$2.torrent" --save "$folder" --peer "127.0.0.1:${port[$3]}" "${@:4}"
}

"$bin/quid" bank init --dir "$stage/bank" --listen "127.0.0.1:${port[bank]}" &>/dev/null
on bank bank describe --name "The Lantern Archive" --contact "keepers@example.org"
on bank bank notice "Welcome! Please keep seeding what you download, above all the rare things."
"$bin/quid" bank serve --dir "$stage/bank" 2>"$stage/bank.log" &
for member in me seller neighbour; do
    "$bin/quid" daemon --dir "$stage/$member" --isolated --peer-port "${port[$member]}" \
        --rpc-port $((port[$member] + 10)) 2>"$stage/$member.log" &
    retry on $member join "$("$bin/quid" bank invite --dir "$stage/bank" --credit 5000)"
done

lectures="Astronomy lectures, spring term"
for part in "01 The night sky" "02 Light and telescopes" "03 The Sun" "04 Planets" "05 Stars" "06 Galaxies"; do
    noise "goods/$lectures/$part.mkv" 48
done
noise "goods/Harbour at dawn, 4K.mkv" 64
noise "goods/Street map, full detail.pbf" 36
noise "goods/Weather records 1950-2025.csv" 24
noise "goods/rescue-system-12.4-amd64.iso" 120
noise "goods/String quartet, live.flac" 42
noise "Downloads/Birdsong of the north.flac" 96
noise "Downloads/Typeface collection.zip" 18
noise "goods/Folk tales of the islands.epub" 3
noise "goods/Night trains, a film in three parts.mkv" 80

share seller "goods/$lectures" --piece-size 512K
share seller "goods/Harbour at dawn, 4K.mkv" --price 4096
share seller "goods/Street map, full detail.pbf"
share seller "goods/Weather records 1950-2025.csv" --free
share seller "goods/rescue-system-12.4-amd64.iso" --free
share seller "goods/String quartet, live.flac"
share me "Downloads/Birdsong of the north.flac" --label music
share me "Downloads/Typeface collection.zip"
share seller "goods/Folk tales of the islands.epub" --price 0
share seller "goods/Night trains, a film in three parts.mkv"

publish seller "$lectures" "Six evening lectures for beginners." science video
publish seller "Harbour at dawn, 4K.mkv" "One hour, one camera, no music." film nature
publish seller "Street map, full detail.pbf" "Every street and footpath." maps data
publish seller "String quartet, live.flac" "From the winter concert." music live
publish seller "Folk tales of the islands.epub" "Forty tales, with notes." books folklore
publish me "Birdsong of the north.flac" "Recorded in May." nature sound
publish me "Typeface collection.zip" "Twelve families under open licences." fonts design
publish seller "Night trains, a film in three parts.mkv" \
    "Three journeys across the continent, filmed from the window of a sleeping car. With subtitles." film travel

fetch me "String quartet, live.flac" seller --label music --wait
fetch neighbour "Typeface collection.zip" me --wait
fetch me "Weather records 1950-2025.csv" seller --label science --wait
fetch me "Harbour at dawn, 4K.mkv" seller --label films
fetch me "Street map, full detail.pbf" seller --paused
for member in me neighbour; do
    on $member settings speed-limit-down 4000
done
# Each neighbour starts with a lecture that the other lacks, so they have something to barter.
mkdir -p "$stage/Downloads/$lectures" "$stage/neighbour-downloads/$lectures"
cp "$stage/goods/$lectures"/01* "$stage/Downloads/$lectures"
cp "$stage/goods/$lectures"/04* "$stage/neighbour-downloads/$lectures"
fetch me "rescue-system-12.4-amd64.iso" seller
fetch neighbour "Birdsong of the north.flac" me
fetch neighbour "$lectures" seller
fetch me "$lectures" seller --peer "127.0.0.1:${port[neighbour]}" --label science

mkdir -p "$stage/.config/fontconfig"
echo '<fontconfig><alias binding="same"><family>sans-serif</family><prefer><family>Inter</family></prefer></alias>
</fontconfig>' >"$stage/.config/fontconfig/fonts.conf"
Xvfb -displayfd 3 -screen 0 2200x1400x24 -dpi 96 -nolisten tcp 3>"$stage/display" 2>/dev/null &
retry test -s "$stage/display"
export DISPLAY=:$(<"$stage/display") QUID_DIR=$stage/me
QT_QPA_PLATFORM=xcb QT_SCALE_FACTOR=1.5 "$bin/quid-gui" --dir "$QUID_DIR" --isolated &
window=$(retry xdotool search --onlyvisible --name '^Quid$')
sleep 22
xdotool windowfocus "$window" mousemove 2199 1399
sleep 2
photograph "$picture"
xdotool key ctrl+3
sleep 4
photograph "$(dirname "$picture")/browse.png"
"$@"
