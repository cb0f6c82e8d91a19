import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Icon } from "../look/icons";
import { percentText, plain, sizeText } from "../look/words";
import { Windowed } from "./windowed";

export interface TreeFile {
  path: string;
  size: number;
  done?: number;
}

/** A file or a folder. */
export interface Branch {
  name: string;
  path: string;
  depth: number;
  /** The indices of all files at or below it. */
  files: number[];
  size: number;
  done: number;
  children: Map<string, Branch>;
}

function growTree(files: readonly TreeFile[]) {
  const branch = (name: string, path: string, depth: number): Branch => ({
    name,
    path,
    depth,
    files: [],
    size: 0,
    done: 0,
    children: new Map(),
  });
  const root = branch("", "", -1);
  files.forEach((file, index) => {
    let parent = root;
    for (const name of file.path.split("/")) {
      const child =
        parent.children.get(name) ?? branch(name, parent === root ? name : `${parent.path}/${name}`, parent.depth + 1);
      parent.children.set(name, child);
      child.files.push(index);
      child.size += file.size;
      child.done += file.done ?? 0;
      parent = child;
    }
  });
  return root;
}

export function FileTree(props: {
  files: readonly TreeFile[];
  isWanted: (file: number) => boolean;
  onTick: (files: number[], isWanted: boolean) => void;
  buttons?: (branch: Branch) => ComponentChildren;
}) {
  const root = useMemo(() => growTree(props.files), [props.files]);
  // The top folder is open at first, and the others are shut.
  const [toggled, setToggled] = useState<readonly string[]>([]);
  const isOpen = (folder: Branch) => (folder.depth === 0) !== toggled.includes(folder.path);
  const below = (folder: Branch): Branch[] =>
    [...folder.children.values()].flatMap((child) => (isOpen(child) ? [child, ...below(child)] : [child]));

  function row(branch: Branch) {
    const wanted = branch.files.filter(props.isWanted).length;
    const isAll = wanted === branch.files.length;
    const name = plain(branch.name);
    const toggle = () =>
      setToggled(
        toggled.includes(branch.path) ? toggled.filter((path) => path !== branch.path) : [...toggled, branch.path],
      );
    return (
      <div key={branch.path} role="listitem" class="file" style={{ "--depth": Math.min(branch.depth, 6) }}>
        <input
          type="checkbox"
          aria-label={name}
          checked={isAll}
          indeterminate={wanted > 0 && !isAll}
          onClick={(event) => {
            // The tick follows the choice, which the user may yet take back.
            event.currentTarget.checked = isAll;
            props.onTick(branch.files, !isAll);
          }}
        />
        {branch.children.size > 0 ? (
          <button type="button" class="name" aria-expanded={isOpen(branch)} onClick={toggle}>
            <Icon glyph="next" tone="muted" />
            <span title={name}>{name}</span>
          </button>
        ) : (
          <span class="name">
            <Icon glyph="file" tone="muted" />
            <span title={name}>{name}</span>
          </span>
        )}
        <span class="figures">
          <span>{sizeText(branch.size)}</span>
          {props.buttons && <span>{percentText(branch.size > 0 ? branch.done / branch.size : 1)}</span>}
        </span>
        {props.buttons && <span class="buttons">{props.buttons(branch)}</span>}
      </div>
    );
  }

  return (
    <Windowed
      items={below(root)}
      rowHeight={38}
      row={row}
      attributes={{ class: "files", role: "list", "aria-label": "Files" }}
    />
  );
}
