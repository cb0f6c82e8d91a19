import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { Adding } from "../adding/intake";
import { Sharing } from "../adding/sharing";
import { countText, plain } from "../look/words";
import { Frame } from "../shell/frame";
import { useMirror } from "../state/mirror";
import { go, type Query } from "../state/route";
import { isNarrow, useStore } from "../state/store";
import { openDialog } from "../widgets/dialog";
import { MenuButton } from "../widgets/menu";
import { Button, Empty, SearchBox } from "../widgets/parts";
import { TorrentButtons } from "./actions";
import { columns } from "./columns";
import { Details } from "./details";
import { filtered, groups, sorted } from "./filters";
import { order, type Picked, pickOne, readOrder, sortBy, TorrentList } from "./list";

const add = () => openDialog(<Adding />);
const share = () => openDialog(<Sharing />);

function SortButton() {
  const { column: current, descends } = readOrder(useStore(order));
  const items = () =>
    columns.map((column) => ({
      label: `By ${column.title.toLowerCase()}`,
      glyph: column !== current ? ("list" as const) : descends ? ("down" as const) : ("up" as const),
      action: () => sortBy(column),
    }));
  return <MenuButton label="Sort" glyph="sort" items={items} />;
}

/** `query` may name a `group` or a `label`, and the hash of a torrent to `show`. */
export function TorrentsPage({ query }: { query: Query }) {
  const { torrents } = useMirror();
  const narrow = useStore(isNarrow);
  const ordering = useStore(order);
  const [search, setSearch] = useState("");
  const [picked, setPicked] = useState<Picked>({ ids: new Set() });
  const { group, label, show } = query;

  const listed = useMemo(() => {
    const { column, descends } = readOrder(ordering);
    return sorted(filtered(torrents.values(), group, label, search), column.order, descends);
  }, [torrents, group, label, search, ordering]);
  // What is out of sight is never acted on.
  const chosen = listed.filter(({ id }) => picked.ids.has(id));

  const named = show ? [...torrents.values()].find(({ hashString }) => hashString === show) : undefined;
  const namedId = named?.id;
  useLayoutEffect(() => {
    if (namedId === undefined || narrow) return;
    setSearch("");
    setPicked(pickOne(namedId));
  }, [namedId, narrow, query]);

  const isCovered = narrow && named !== undefined;
  const detailed = narrow ? named : chosen.length === 1 ? chosen[0] : undefined;
  const unpick = () => setPicked({ ids: new Set() });
  const title = label === undefined ? groups.find(({ key }) => key && key === group)?.title : plain(label);
  const searchBox = <SearchBox label="Search torrents" text={search} onText={setSearch} />;
  const adders = (
    <>
      <Button label="Add" glyph="add" look="tool" action={add} />
      <Button label="Share" glyph="share" look="tool" action={share} />
    </>
  );

  const frame = isCovered
    ? { title: "Torrent", back: () => go("torrents", { group, label }), tools: <TorrentButtons torrents={[named]} /> }
    : narrow && chosen.length > 0
      ? { title: countText(chosen.length, "torrent"), back: unpick, tools: <TorrentButtons torrents={chosen} /> }
      : {
          title: title ?? "Torrents",
          tools: narrow ? (
            adders
          ) : (
            <>
              {adders}
              <hr />
              <TorrentButtons torrents={chosen} />
              {searchBox}
            </>
          ),
        };

  return (
    <Frame {...frame} look="torrents">
      <div class="list-pane" inert={isCovered}>
        {narrow && torrents.size > 0 && (
          <div class="row list-search">
            {searchBox}
            <SortButton />
          </div>
        )}
        {listed.length > 0 ? (
          <TorrentList
            torrents={listed}
            picked={picked}
            onPick={setPicked}
            onOpen={({ hashString }) => go("torrents", { group, label, show: hashString })}
          />
        ) : torrents.size > 0 ? (
          <Empty glyph="search" title="No torrents here" text="Try another search, or another filter." />
        ) : (
          <Empty glyph="link" title="No torrents yet" text="Drop a torrent file here, or paste a magnet link.">
            <Button label="Add a torrent…" look="primary" action={add} />
            <Button label="Share your own files…" action={share} />
          </Empty>
        )}
      </div>
      {detailed && <Details key={detailed.id} torrent={detailed} onClose={narrow ? undefined : unpick} />}
    </Frame>
  );
}
