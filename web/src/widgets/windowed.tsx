import type { ComponentChildren, HTMLAttributes } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

interface WindowedProps<T> {
  items: readonly T[];
  /** Of every row, in pixels. */
  rowHeight: number;
  row: (item: T, index: number) => ComponentChildren;
  /** The index of a row to scroll to, whenever `revealKey` changes. */
  reveal?: number;
  revealKey?: unknown;
  attributes: HTMLAttributes<HTMLDivElement>;
}

/** A list that makes only the rows in sight, so that its length costs nothing. */
export function Windowed<T>({ items, rowHeight, row, reveal = -1, revealKey, attributes }: WindowedProps<T>) {
  const element = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(0);
  const revealed = useRef<unknown>();

  useLayoutEffect(() => {
    const list = element.current;
    if (!list || reveal < 0 || revealed.current === revealKey) return;
    revealed.current = revealKey;
    list.scrollTop = Math.min(
      Math.max(list.scrollTop, (reveal + 1) * rowHeight - list.clientHeight),
      reveal * rowHeight,
    );
  }, [reveal, revealKey, rowHeight]);

  const spare = 8;
  const count = Math.ceil(Math.max(innerHeight, screen.height) / rowHeight) + 2 * spare;
  const first = Math.max(0, Math.min(Math.floor(top / rowHeight) - spare, items.length - count));
  return (
    <div {...attributes} ref={element} onScroll={(event) => setTop(event.currentTarget.scrollTop)}>
      <div
        role="presentation"
        style={{ height: items.length * rowHeight, paddingTop: first * rowHeight, "--row-height": `${rowHeight}px` }}
      >
        {items.slice(first, first + count).map((item, index) => row(item, first + index))}
      </div>
    </div>
  );
}
