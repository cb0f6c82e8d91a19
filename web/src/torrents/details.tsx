import { useMemo } from "preact/hooks";
import { change } from "../api/client";
import type { Peer, Torrent, TorrentFields, Tracker } from "../api/torrents";
import { hasDetails, isComplete, isStopped, needsApproval } from "../look/status";
import { momentText, numberText, percentText, plain, rateText, sentence } from "../look/words";
import { useFields } from "../state/asking";
import { preference, useStore } from "../state/store";
import { openDialog } from "../widgets/dialog";
import { TextDialog } from "../widgets/fields";
import { type Branch, FileTree } from "../widgets/file_tree";
import { MenuButton } from "../widgets/menu";
import { Button, Tabs } from "../widgets/parts";
import { type Column, ifAny, Table } from "../widgets/table";
import { attempt } from "../widgets/toasts";
import { wantFiles } from "./buying";
import { Overview } from "./overview";
import { isPlayable, play, saveFile } from "./playing";

interface TabProps {
  torrent: Torrent;
}

function Files({ torrent }: TabProps) {
  const { id } = torrent;
  const found = useFields(id, ["files", "wanted"], 3);
  const files = useMemo(
    () => found?.files.map((file) => ({ path: file.name, size: file.length, done: file.bytesCompleted })) ?? [],
    [found],
  );
  if (!hasDetails(torrent)) return <p class="hint nothing">The files appear once a peer has sent their list.</p>;
  const isWanted = (file: number) => Boolean(found?.wanted[file]);

  function tick(ticked: number[], wants: boolean) {
    const name = ticked.length === 1 ? files[ticked[0] ?? 0]?.path : undefined;
    attempt(() =>
      wants
        ? wantFiles(torrent, ticked, name ?? torrent.name)
        : change("torrent-set", { ids: [id], "files-unwanted": ticked }),
    );
  }

  function buttons({ name, path, children, size, done, files: [file = 0] }: Branch) {
    const isFile = children.size === 0;
    const rename = () => {
      openDialog(
        <TextDialog
          title="Rename"
          subject={path}
          label="New name"
          first={name}
          verb="Rename"
          action={(text) => change("torrent-rename-path", { ids: [id], path, name: text })}
        />,
      );
    };
    return (
      <>
        {isFile && isPlayable(name) && (done === size || isWanted(file)) && (
          <Button label={`Play ${plain(name)}`} glyph="play" look="icon" action={() => play(id, file)} />
        )}
        <MenuButton
          label={`Actions for ${plain(name)}`}
          items={() => [
            isFile &&
              done === size && { label: "Save to this device", glyph: "save", action: () => saveFile(id, file) },
            { label: "Rename…", glyph: "edit", action: rename },
          ]}
        />
      </>
    );
  }

  return <FileTree files={files} isWanted={isWanted} onTick={tick} buttons={buttons} />;
}

const trades: Record<string, [string, string] | undefined> = {
  buying: ["You buy", "spent"],
  selling: ["You sell", "earned"],
  barter: ["Barter", ""],
  free: ["Free", "muted"],
};

const peerColumns: Column<Peer>[] = [
  {
    title: "Address",
    look: "main",
    cell: ({ address, port }) => `${address.includes(":") ? `[${address}]` : address}:${port}`,
  },
  { title: "Member", look: "minor muted", cell: ({ member }) => plain(member) },
  { title: "Client", look: "minor muted", cell: ({ clientName }) => plain(clientName) },
  { title: "Trade", cell: ({ trade }) => <span class={trades[trade]?.[1]}>{trades[trade]?.[0] ?? "Other"}</span> },
  { title: "Has", look: "figure minor", cell: ({ progress }) => percentText(progress) },
  { title: "Down", look: "figure", cell: ({ rateToClient }) => ifAny(rateToClient, rateText) },
  { title: "Up", look: "figure", cell: ({ rateToPeer }) => ifAny(rateToPeer, rateText) },
  { title: "Spent", look: "figure minor spent", cell: ({ spent }) => ifAny(spent, numberText) },
  { title: "Earned", look: "figure minor earned", cell: ({ earned }) => ifAny(earned, numberText) },
];

function Peers({ torrent }: TabProps) {
  const found = useFields(torrent.id, ["peers"], 2);
  const add = () => {
    openDialog(
      <TextDialog
        title="Add a peer"
        label="Address"
        hint="The peer's address and port, such as 192.0.2.7:51413"
        verb="Connect"
        action={(peer) => change("torrent-set", { ids: [torrent.id], peers: [peer] })}
      />,
    );
  };
  return (
    <>
      <Table
        label="Peers"
        columns={peerColumns}
        items={found?.peers ?? []}
        ifEmpty={found ? "No peer is connected." : ""}
      />
      <div class="row foot">
        <Button label="Add a peer…" look="link" action={add} />
      </div>
    </>
  );
}

function Trackers({ torrent }: TabProps) {
  const ids = [torrent.id];
  const found = useFields(torrent.id, ["trackerStats"], 3);
  const columns: Column<Tracker>[] = [
    {
      title: "Tracker",
      look: "main",
      cell: (tracker) => (tracker.isMemberTracker ? "Your community's, at " : "") + plain(tracker.announce),
    },
    {
      title: "Status",
      look: "prose",
      cell: ({ lastAnnounceSucceeded: works, lastAnnounceResult: result }) =>
        works ? (
          <span class="earned">Working</span>
        ) : (
          <span class={result ? "warning" : "muted"}>{plain(result) || "Not asked yet"}</span>
        ),
    },
    { title: "Seeders", look: "figure minor", cell: ({ seederCount }) => ifAny(seederCount, numberText) },
    { title: "Downloaders", look: "figure minor", cell: ({ leecherCount }) => ifAny(leecherCount, numberText) },
    {
      title: "",
      look: "buttons",
      cell: ({ id, isMemberTracker, isDefault }) =>
        !isMemberTracker &&
        !isDefault && (
          <Button
            label="Remove the tracker"
            glyph="trash"
            look="icon"
            action={() => change("torrent-set", { ids, trackerRemove: [id] })}
          />
        ),
    },
  ];
  const add = () =>
    openDialog(
      <TextDialog
        title="Add a tracker"
        label="Announce URL"
        verb="Add"
        action={(url) => change("torrent-set", { ids, trackerAdd: [url] })}
      />,
    );
  return (
    <>
      <Table
        label="Trackers"
        columns={columns}
        items={found?.trackerStats ?? []}
        ifEmpty={found ? "This torrent has no trackers. It finds its peers in other ways." : ""}
      />
      <div class="row foot">
        <Button label="Add a tracker…" look="link" action={add} />
      </div>
    </>
  );
}

const eventColumns: Column<TorrentFields["events"][number]>[] = [
  { title: "When", look: "muted", cell: ({ time }) => momentText(time) },
  {
    title: "What happened",
    look: "main",
    cell: ({ text, isWarning }) => <span class={isWarning ? "warning" : ""}>{sentence(text)}</span>,
  },
];

function Events({ torrent }: TabProps) {
  const found = useFields(torrent.id, ["events"], 3);
  return (
    <Table
      label="Events"
      columns={eventColumns}
      items={[...(found?.events ?? [])].reverse()}
      ifEmpty={found ? "Nothing has happened lately. Purchases, sales and their troubles appear here." : ""}
    />
  );
}

const tabs = { Overview, Files, Peers, Trackers, Events };
const tabNames = Object.keys(tabs) as (keyof typeof tabs)[];
const lastTab = preference("details", "Overview");

export function Details({ torrent, onClose }: TabProps & { onClose?: () => void }) {
  const wanted = useStore(lastTab);
  const shown = tabNames.find((name) => name === wanted) ?? "Overview";
  const Tab = tabs[shown];
  const mayPlay =
    hasDetails(torrent) &&
    isPlayable(torrent.name) &&
    (isComplete(torrent) || !(isStopped(torrent) || needsApproval(torrent)));
  return (
    <section class="details" aria-label="Details">
      <header>
        <h2>{plain(torrent.name)}</h2>
        {mayPlay && <Button label="Play" glyph="play" action={() => play(torrent.id)} />}
        {onClose && <Button label="Close the details" glyph="close" look="icon" action={onClose} />}
      </header>
      <Tabs label="Details" names={tabNames} shown={shown} onShow={(name) => lastTab.set(name)}>
        <Tab torrent={torrent} />
      </Tabs>
    </section>
  );
}
