import { useState } from "preact/hooks";
import { dateText, momentText, plain, searchKey } from "../look/words";
import { useAnswer } from "../state/asking";
import { Select, useBound } from "../widgets/fields";
import { save } from "../widgets/handing";
import { Button, Problem, SearchBox } from "../widgets/parts";
import { Frame } from "./frame";

const levels = [
  ["debug", "Everything"],
  ["warning", "Warnings and errors"],
  ["error", "Errors"],
] as const;
const tones: Record<string, string | undefined> = { debug: "muted", warning: "warning", error: "danger" };

export function LogPage() {
  const level = useBound<(typeof levels)[number][0]>("debug");
  const [search, setSearch] = useState("");
  const { reply, problem } = useAnswer("log-get", { level: level.value, limit: 1000 }, 3);
  const lines = (reply?.lines ?? []).filter(({ text }) => searchKey(text).includes(searchKey(search.trim())));
  const saveLines = () =>
    save(lines.map((line) => `${dateText(line.time)} ${line.level}: ${line.text}\n`).join(""), "quid-log.txt");
  return (
    <Frame
      title="Log"
      look="sheet"
      tools={<Button label="Save to a file" glyph="save" look="tool" action={saveLines} />}
    >
      <div class="row filters">
        <SearchBox label="Search the log" text={search} onText={setSearch} />
        <Select label="Level" bound={level} options={levels} />
      </div>
      <Problem text={problem} />
      <ol class="card log" aria-label="Log, newest first">
        {reply && lines.length === 0 && <li class="hint">There are no such lines.</li>}
        {[...lines].reverse().map(({ number, time, level, text }) => (
          <li key={number}>
            <time class="muted">{momentText(time)}</time>
            <span class={tones[level]}>{plain(text)}</span>
          </li>
        ))}
      </ol>
    </Frame>
  );
}
