// The small things that every view uses.
import type { ComponentChildren } from "preact";
import { type Glyph, Icon } from "../look/icons";
import type { Tone } from "../look/status";
import { attempt } from "./toasts";

/** If it fails, the user is told why. */
export type Action = () => unknown;

interface ButtonProps {
  label: string;
  action: Action;
  glyph?: Glyph;
  /** "icon" shows only the glyph, and so does "tool" where the screen is narrow. */
  look?: "primary" | "tool" | "icon" | "link";
  disabled?: boolean;
}

export function Button({ label, action, glyph, look, disabled }: ButtonProps) {
  const mayHideLabel = look === "icon" || look === "tool";
  return (
    <button
      type="button"
      class={`button ${look ?? ""}`}
      disabled={disabled}
      aria-label={mayHideLabel ? label : undefined}
      title={mayHideLabel ? label : undefined}
      onClick={() => attempt(action)}
    >
      {glyph && <Icon glyph={glyph} />}
      {look !== "icon" && <span>{label}</span>}
    </button>
  );
}

export function Notice(props: { tone: Tone; children: ComponentChildren; actions?: ComponentChildren }) {
  const isTrouble = props.tone === "warning" || props.tone === "danger";
  return (
    <div class={`notice ${props.tone}`} role={props.tone === "danger" ? "alert" : undefined}>
      <Icon glyph={isTrouble ? "alert" : props.tone === "earned" ? "done" : "info"} />
      <p>{props.children}</p>
      {props.actions && <div class="row">{props.actions}</div>}
    </div>
  );
}

export const Problem = ({ text }: { text?: string | null }) => (text ? <Notice tone="danger">{text}</Notice> : null);

export const Hint = ({ children }: { children: ComponentChildren }) => <p class="hint">{children}</p>;

/** What a view shows in place of its contents. */
export function Empty(props: { glyph: Glyph; title: string; text: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <Icon glyph={props.glyph} />
      <h2>{props.title}</h2>
      <Hint>{props.text}</Hint>
      {props.children && <div class="row">{props.children}</div>}
    </div>
  );
}

export function Bar({ share, label, tone = "" }: { share: number; label: string; tone?: string }) {
  return (
    <span class={`bar ${tone}`} role="progressbar" aria-label={label} aria-valuenow={Math.floor(share * 100)}>
      <span style={{ width: `${share * 100}%` }} />
    </span>
  );
}

export function Facts({ facts }: { facts: Record<string, ComponentChildren> }) {
  return (
    <dl class="facts">
      {Object.entries(facts).map(([name, value]) =>
        value === undefined ? null : (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ),
      )}
    </dl>
  );
}

export function SearchBox(props: { label: string; text: string; onText: (text: string) => void }) {
  return (
    <label class="search">
      <Icon glyph="search" />
      <input
        type="search"
        aria-label={props.label}
        placeholder={props.label}
        value={props.text}
        onInput={(event) => props.onText(event.currentTarget.value)}
      />
    </label>
  );
}

export function Tabs<T extends string>(props: {
  label: string;
  names: readonly T[];
  shown: T;
  onShow: (name: T) => void;
  children: ComponentChildren;
}) {
  const { names, shown } = props;
  function step(event: KeyboardEvent & { currentTarget: HTMLElement }) {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by) return;
    const next = (names.indexOf(shown) + by + names.length) % names.length;
    props.onShow(names[next] ?? shown);
    event.currentTarget.querySelectorAll("button")[next]?.focus();
  }
  return (
    <>
      <div class="tabs" role="tablist" aria-label={props.label} onKeyDown={step}>
        {names.map((name) => (
          <button
            key={name}
            type="button"
            role="tab"
            aria-selected={name === shown}
            tabIndex={name === shown ? 0 : -1}
            onClick={() => props.onShow(name)}
          >
            {name}
          </button>
        ))}
      </div>
      <div class="tab-panel" role="tabpanel" aria-label={shown} key={shown}>
        {props.children}
      </div>
    </>
  );
}
