"""Drives a daemon with transmission-rpc. Arguments: `quid remote --json`, and a torrent whose data it has."""

import json
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

from transmission_rpc import Client, Torrent, TransmissionError

access = json.loads(sys.argv[1])
client = Client(
    host="127.0.0.1", port=urlsplit(access["url"]).port, username=access["user"], password=access["password"]
)


def wait_for(status):
    deadline = time.monotonic() + 60
    while client.get_torrent(added.hashString).status != status:
        assert time.monotonic() < deadline, status
        time.sleep(0.05)


def read_every_property(value, later_versions=()):
    for name, member in vars(type(value)).items():
        if isinstance(member, property) and name not in later_versions:
            getattr(value, name)


added = client.add_torrent(Path(sys.argv[2]), labels=["tv"], files_unwanted=[3], peer_limit=20)
assert client.add_torrent(Path(sys.argv[2])).id == added.id
wait_for("seeding")
client.change_torrent(added.id, seed_ratio_limit=2.5, seed_ratio_mode=1, priority_high=[0], upload_limit=10)
client.rename_torrent_path(added.id, "data/a.bin", "first.bin")
wait_for("seeding")

torrent: Torrent = client.get_torrents()[0]
read_every_property(torrent, ["sequential_download"])
read_every_property(torrent.tracker_stats[0])
assert (torrent.name, torrent.labels, torrent.progress, torrent.seed_ratio_limit) == ("data", ["tv"], 100, 2.5)
assert [(file.name, file.priority, file.selected) for file in torrent.get_files()][::3] == [
    ("data/first.bin", 1, True),
    ("data/sub/c.txt", 0, False),
]

client.set_session(speed_limit_down=321, seed_ratio_limit=1.25, alt_speed_enabled=True)
session = client.get_session()
read_every_property(session)
assert (session.seed_ratio_limit, session.alt_speed_enabled) == (1.25, True)
assert client.free_space(session.download_dir) > 0
assert client.session_stats().torrent_count == 1
try:
    client.set_session(rename_partial_files=True)
    raise AssertionError("a setting that Quid lacks was taken")
except TransmissionError as refusal:
    assert "not supported" in str(refusal)

client.queue_bottom(added.id)
client.stop_torrent(added.id)
wait_for("stopped")
client.remove_torrent(added.id)
assert client.get_recently_active_torrents() == ([], [added.id])
