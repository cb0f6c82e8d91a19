import type { Torrent } from "../api/torrents";
import { Icon } from "../look/icons";
import { statusOf } from "../look/status";
import { isNarrow, preference, useStore } from "../state/store";
import { openMenu } from "../widgets/menu";
import { Windowed } from "../widgets/windowed";
import { menuOf, remove } from "./actions";
import { columns, type ListColumn, nameColumn } from "./columns";

/** A column's key, after a minus sign if it descends. */
export const order = preference("order", "name");

export function readOrder(text: string) {
  const key = text.replace("-", "");
  return { column: columns.find((column) => column.key === key) ?? nameColumn, descends: text.startsWith("-") };
}

export function sortBy(column: ListColumn) {
  const [first, second] = ["name", "status"].includes(column.key) ? ["", "-"] : ["-", ""];
  order.set((order.value === first + column.key ? second : first) + column.key);
}

export interface Picked {
  ids: ReadonlySet<number>;
  /** Where the keyboard is, and where a range starts. */
  cursor?: number;
  anchor?: number;
}

export const pickOne = (id: number): Picked => ({ ids: new Set([id]), cursor: id, anchor: id });

function Heading() {
  const { column: sortedBy, descends } = readOrder(useStore(order));
  return (
    <div class="heading" role="toolbar" aria-label="Sort by">
      <span class="mark" />
      {columns.map((column) => (
        <button
          key={column.key}
          type="button"
          class={column.key}
          aria-pressed={column === sortedBy}
          onClick={() => sortBy(column)}
        >
          {column.title}
          {column === sortedBy && <Icon glyph={descends ? "down" : "up"} />}
        </button>
      ))}
    </div>
  );
}

export function TorrentList(props: {
  torrents: Torrent[];
  picked: Picked;
  onPick: (picked: Picked) => void;
  /** A tap, on a screen with no room for details beside the list. */
  onOpen: (torrent: Torrent) => void;
}) {
  const { torrents, picked, onPick } = props;
  const narrow = useStore(isNarrow);
  const indexOf = (id?: number) => torrents.findIndex((torrent) => torrent.id === id);
  const cursor = indexOf(picked.cursor);
  const chosen = () => torrents.filter(({ id }) => picked.ids.has(id));

  function toggle(id: number) {
    const ids = new Set(picked.ids);
    if (!ids.delete(id)) ids.add(id);
    onPick({ ids, cursor: id, anchor: id });
  }

  function pick(index: number, extendsRange: boolean) {
    const id = torrents[index]?.id;
    if (id === undefined) return;
    const anchor = indexOf(picked.anchor);
    if (!extendsRange || anchor < 0) {
      onPick(pickOne(id));
      return;
    }
    const range = torrents.slice(Math.min(anchor, index), Math.max(anchor, index) + 1);
    onPick({ ...picked, ids: new Set(range.map((torrent) => torrent.id)), cursor: id });
  }

  function onKeyDown(event: KeyboardEvent) {
    const page = 10;
    const to = {
      ArrowUp: cursor - 1,
      ArrowDown: cursor + 1,
      PageUp: cursor - page,
      PageDown: cursor + page,
      Home: 0,
      End: Infinity,
    }[event.key];
    const atCursor = torrents[cursor];
    if (to !== undefined) pick(Math.max(0, Math.min(to, torrents.length - 1)), event.shiftKey);
    else if (event.key === "a" && (event.ctrlKey || event.metaKey))
      onPick({ ...picked, ids: new Set(torrents.map(({ id }) => id)) });
    else if (event.key === "Escape") onPick({ ids: new Set() });
    else if (event.key === "Delete" && chosen().length > 0) remove(chosen());
    else if (event.key === "Enter" && narrow && atCursor) props.onOpen(atCursor);
    else return;
    event.preventDefault();
  }

  function row(torrent: Torrent, index: number) {
    const { id } = torrent;
    const isPicked = picked.ids.has(id);
    const status = statusOf(torrent);
    function onClick(event: MouseEvent) {
      const isOnMark = event.target instanceof Element && event.target.closest(".mark") !== null;
      if (event.ctrlKey || event.metaKey || isOnMark || (narrow && chosen().length > 0)) toggle(id);
      else if (narrow) props.onOpen(torrent);
      else pick(index, event.shiftKey);
    }
    function onContextMenu(event: MouseEvent) {
      event.preventDefault();
      if (!isPicked) pick(index, false);
      // A long press only selects.
      if (!narrow) openMenu(event.clientX, event.clientY, menuOf(isPicked ? chosen() : [torrent]));
    }
    return (
      <div
        key={id}
        id={`torrent-${id}`}
        role="option"
        class="torrent"
        aria-selected={isPicked}
        aria-posinset={index + 1}
        aria-setsize={torrents.length}
        onClick={onClick}
        onContextMenu={onContextMenu}
      >
        <span class="mark">
          <Icon glyph={narrow && isPicked ? "tick" : status.glyph} tone={status.tone} />
        </span>
        {columns.map(({ key, cell }) => (
          <span key={key} class={key}>
            {cell(torrent)}
          </span>
        ))}
      </div>
    );
  }

  return (
    <div class="torrent-list">
      <Heading />
      <Windowed
        items={torrents}
        rowHeight={narrow ? 76 : 36}
        row={row}
        reveal={cursor}
        revealKey={picked.cursor}
        attributes={{
          class: "rows",
          role: "listbox",
          tabIndex: 0,
          "aria-label": "Torrents",
          "aria-multiselectable": true,
          "aria-activedescendant": cursor < 0 ? undefined : `torrent-${picked.cursor ?? ""}`,
          onKeyDown,
        }}
      />
    </div>
  );
}
