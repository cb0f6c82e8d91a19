// The parts of forms. Each edits one `Bound` value.
import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import { Dialog } from "./dialog";
import { Hint } from "./parts";

export interface Bound<T> {
  value: T;
  set: (value: T) => void;
}

export function useBound<T>(first: T): Bound<T> {
  const [value, set] = useState(first);
  return { value, set };
}

export interface Draft<T> {
  values: T;
  /** Only these are sent, so that what somebody else has changed meanwhile stays. */
  changes: Partial<T>;
  field: <K extends keyof T>(key: K) => Bound<T[K]>;
  reset: () => void;
}

export function useDraft<T extends object>(found: T): Draft<T> {
  const [changes, setChanges] = useState<Partial<T>>({});
  const values = { ...found, ...changes };
  return {
    values,
    changes,
    field: (key) => ({
      value: values[key],
      set: (value) => setChanges((before) => ({ ...before, [key]: value })),
    }),
    reset: () => setChanges({}),
  };
}

/** Either change sets both, since the daemon switches on a limit that comes without its switch. */
export function switched<T>(limit: Bound<T>, isOn: Bound<boolean>): Bound<T | null> {
  return {
    value: isOn.value ? limit.value : null,
    set: (value) => {
      if (value !== null) limit.set(value);
      else if (Number.isNaN(limit.value)) limit.set(0 as T);
      isOn.set(value !== null);
    },
  };
}

export interface Range {
  unit?: string;
  min?: number;
  max?: number;
  step?: "any";
}

export const credits: Range = { unit: "credits" };
export const price: Range = { unit: "credits per GiB" };
export const speed: Range = { unit: "kB/s" };
export const minutes: Range = { unit: "minutes", min: 1 };

export function Field({ label, children }: { label: string; children: (id: string) => ComponentChildren }) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children(id)}
    </div>
  );
}

interface TextProps {
  label: string;
  bound: Bound<string>;
  placeholder?: string;
  required?: boolean;
  autofocus?: boolean;
  /** More than one. */
  rows?: number;
}

export function TextField({ label, bound, rows, ...rest }: TextProps) {
  const common = {
    ...rest,
    value: bound.value,
    // A spelling checker may send the text elsewhere, and some of these are secrets.
    spellcheck: false,
    autocomplete: "off",
    autocapitalize: "off" as const,
    onInput: (event: { currentTarget: { value: string } }) => bound.set(event.currentTarget.value),
  };
  return (
    <Field label={label}>
      {(id) => (rows ? <textarea id={id} rows={rows} {...common} /> : <input id={id} {...common} />)}
    </Field>
  );
}

/** An empty box is NaN, with which its form is not submitted. */
export function NumberBox(props: {
  label: string;
  bound: Bound<number>;
  range: Range;
  id?: string;
  disabled?: boolean;
}) {
  const {
    bound,
    range: { unit, ...range },
  } = props;
  // "1.0" must stay as it is typed, on its way to "1.05".
  const [typed, setTyped] = useState("");
  const isAsTyped = Object.is(parseFloat(typed), bound.value);
  return (
    <span class="number">
      <input
        id={props.id}
        aria-label={props.label}
        type="number"
        required
        min={0}
        max={Number.MAX_SAFE_INTEGER}
        {...range}
        disabled={props.disabled}
        value={isAsTyped ? typed : String(bound.value)}
        onInput={(event) => {
          setTyped(event.currentTarget.value);
          bound.set(parseFloat(event.currentTarget.value));
        }}
      />
      {unit && <span class="hint">{unit}</span>}
    </span>
  );
}

export function NumberField(props: { label: string; bound: Bound<number>; range: Range }) {
  return <Field label={props.label}>{(id) => <NumberBox id={id} {...props} />}</Field>;
}

export function Flag(props: { label: string; bound: Bound<boolean>; disabled?: boolean }) {
  return (
    <label class="flag">
      <input
        type="checkbox"
        checked={props.bound.value}
        disabled={props.disabled}
        onChange={(event) => props.bound.set(event.currentTarget.checked)}
      />
      {props.label}
    </label>
  );
}

/** A number that a tick switches on, at first to `usual`. */
export function LimitField(props: { label: string; bound: Bound<number | null>; range: Range; usual: number }) {
  const { label, bound, usual } = props;
  const isOn = bound.value !== null;
  return (
    <div class="field">
      <Flag label={label} bound={{ value: isOn, set: (on) => bound.set(on ? usual : null) }} />
      <NumberBox label={label} bound={{ ...bound, value: bound.value ?? usual }} range={props.range} disabled={!isOn} />
    </div>
  );
}

type Options<T> = readonly (readonly [T, string])[];

export function Select<T>(props: { label: string; bound: Bound<T>; options: Options<T>; id?: string }) {
  const { bound, options } = props;
  return (
    <select
      id={props.id}
      aria-label={props.label}
      value={options.findIndex(([value]) => value === bound.value)}
      onChange={(event) => {
        const chosen = options[event.currentTarget.selectedIndex];
        if (chosen) bound.set(chosen[0]);
      }}
    >
      {options.map(([, name], index) => (
        <option key={index} value={index}>
          {name}
        </option>
      ))}
    </select>
  );
}

export function SelectField<T>(props: { label: string; bound: Bound<T>; options: Options<T> }) {
  return <Field label={props.label}>{(id) => <Select id={id} {...props} />}</Field>;
}

export function Radios<T>(props: { label: string; bound: Bound<T>; options: Options<T> }) {
  const group = useId();
  return (
    <div class="radios" role="radiogroup" aria-label={props.label}>
      {props.options.map(([value, name]) => (
        <label key={name} class="flag">
          <input
            type="radio"
            name={group}
            checked={value === props.bound.value}
            onChange={() => props.bound.set(value)}
          />
          {name}
        </label>
      ))}
    </div>
  );
}

export function Section({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <fieldset>
      <legend>{title}</legend>
      <div class="stack">{children}</div>
    </fieldset>
  );
}

/** A dialog that asks for one line. */
export function TextDialog(props: {
  title: string;
  subject?: string;
  label: string;
  hint?: string;
  first?: string;
  mayBeEmpty?: boolean;
  verb: string;
  action: (text: string) => unknown;
}) {
  const text = useBound(props.first ?? "");
  return (
    <Dialog
      title={props.title}
      subject={props.subject}
      verb={props.verb}
      action={() => props.action(text.value.trim())}
    >
      <TextField label={props.label} bound={text} required={!props.mayBeEmpty} autofocus />
      {props.hint && <Hint>{props.hint}</Hint>}
    </Dialog>
  );
}
