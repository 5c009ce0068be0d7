// Everything that the user has entered, as one value, and the functions that change it.
// What the page shows follows from this value and the current time.
//
// Only the user's request and the open tab belong to the page. The rest belongs to one document, and leaves with it.

import { hasServices, shareService } from "./services.ts";

export type Bytes = Uint8Array<ArrayBuffer>;

export const NO_TEXT: Bytes = new Uint8Array();

export interface State extends Settings {
  /** Until the first edit, these are the exact bytes of the file, with its line ends and any invalid UTF-8. */
  readonly document: Bytes;
  /** Changes when the document is replaced, but not when it is edited. */
  readonly documentId: number;
  /** The document before the first edit. */
  readonly original: Version | undefined;
  /** The title of the example, until the example is edited. */
  readonly example: string | undefined;
  /** The settings that an example or a sample made. They never pass to the next document. */
  readonly automatic: readonly Setting[];
  /** True if the origin was typed before the user had a document. The next document then gets that origin. */
  readonly isOriginForNext: boolean;
  /** The last document with services, if a text without any replaced it. Cut and paste therefore loses no settings. */
  readonly setAside: Pick<State, "document" | "origin" | "exampleMode" | "old"> | undefined;
  /** The position of the time slider, for this text and this request only. `undefined` means now. */
  readonly timeStep: number | undefined;
  readonly converter: ConverterForm;
}

interface Settings {
  readonly origin: string;
  readonly exampleMode: boolean;
  /** What the document is compared with. */
  readonly old: Version | undefined;
  /** Without a request, the document's first sample is tested. */
  readonly request: Request | undefined;
  readonly tab: "diagrams" | "comparison";
}

type Setting = keyof Settings;

export interface Request {
  address: string;
  userAgent: string;
}

export interface Version {
  readonly text: Bytes;
  /** Where the text came from. It completes the sentence "The old version is …". */
  readonly source: string;
  /** True if the user gave this text as the old version. */
  readonly isChosen?: boolean;
}

export interface ConverterForm {
  readonly isOpen: boolean;
  readonly list: Bytes;
  /** The origin that the list was loaded from, if it was. */
  readonly origin?: string;
  readonly services: string;
  readonly labels: string;
  readonly exhaustive: boolean;
  readonly exampleMode: boolean;
}

const defaults: Settings = { origin: "", exampleMode: false, old: undefined, request: undefined, tab: "diagrams" };

export const settings = Object.keys(defaults) as Setting[];

const emptyForm: ConverterForm = {
  isOpen: false,
  list: NO_TEXT,
  services: "",
  labels: "",
  exhaustive: false,
  exampleMode: false,
};

/** A state that keeps nothing from the one before. A text without a source is being typed, so it has no old version. */
export function newState(document: Bytes, source: string | undefined, given: Partial<State>): State {
  const original = source === undefined ? undefined : { text: document, source };
  return {
    ...defaults,
    document,
    documentId: Math.random(),
    original,
    old: original,
    example: undefined,
    automatic: [],
    isOriginForNext: false,
    setAside: undefined,
    timeStep: undefined,
    converter: emptyForm,
    ...given,
  };
}

export function editDocument(state: State, document: Bytes): State {
  const isOriginForNext = state.isOriginForNext && !hasServices(document);
  return { ...state, document, example: undefined, timeStep: undefined, isOriginForNext };
}

/** The origin, the example mode and the old version stay only if the text is a new version of the same document. */
export function replaceDocument(state: State, text: Bytes, source?: string): State {
  const { document, origin, exampleMode, old, request, tab, isOriginForNext } = withoutAutomatic(state);
  const last = hasServices(document) ? { document, origin, exampleMode, old } : state.setAside;
  const related = last && shareService(last.document, text) ? last : undefined;
  const isBlank = !hasServices(text);
  const next = newState(text, source, {
    request,
    tab,
    origin: isOriginForNext ? origin : (related?.origin ?? ""),
    exampleMode: related?.exampleMode ?? false,
    isOriginForNext: isOriginForNext && isBlank,
    setAside: isBlank ? last : undefined,
  });
  return { ...next, old: [old, last?.old].find((version) => version && shareService(version.text, text)) ?? next.old };
}

/** What an origin publishes is what sites have, so it becomes the old version unless the user chose another. */
export function loadDocument(state: State, text: Bytes, origin: string): State {
  const next = replaceDocument(state, text, `the document that ${origin} publishes`);
  const old = next.old?.isChosen ? next.old : next.original;
  return { ...next, origin, isOriginForNext: false, exampleMode: false, old };
}

/** Changes settings for the user. */
export function choose(state: State, chosen: Partial<Settings>): State {
  return {
    ...state,
    ...chosen,
    automatic: state.automatic.filter((setting) => !(setting in chosen)),
    ...("request" in chosen && { timeStep: undefined }),
    ...("origin" in chosen && { isOriginForNext: state.example !== undefined || !hasServices(state.document) }),
  };
}

export const chooseOld = (state: State, text: Bytes, source: string) =>
  choose(state, { old: text.length > 0 ? { text, source, isChosen: true } : undefined });

/** For an old version that turned out to be invalid. The document as it arrived is the next best old version. */
export function dropOld(state: State): State {
  return { ...state, old: state.old?.text === state.original?.text ? undefined : state.original };
}

export function trySample(state: State, request: Request): State {
  const automatic = settings.filter((setting) => setting === "request" || state.automatic.includes(setting));
  return { ...state, request, automatic, timeStep: undefined };
}

function withoutAutomatic(state: State): State {
  return { ...state, ...Object.fromEntries(state.automatic.map((setting) => [setting, defaults[setting]])) };
}

export function editForm(state: State, fields: Partial<ConverterForm>): State {
  return { ...state, converter: { ...state.converter, ...fields } };
}

/** Opens the converter with another list. Its settings stay only if they were typed ahead of any list. */
export function replaceList(state: State, list: Bytes, origin?: string): State {
  const { converter } = state;
  const form = converter.isOpen && converter.list.length === 0 ? converter : emptyForm;
  return { ...state, converter: { ...form, isOpen: true, list, origin } };
}

/** Takes the document that was made from the converter's list. */
export function finishConversion(state: State, text: Bytes): State {
  const next = replaceDocument(state, text, "the list that you converted");
  const { origin = next.origin, exampleMode } = state.converter;
  return { ...next, origin, exampleMode: exampleMode || next.exampleMode };
}

/** Whether the user would lose anything if this state were replaced. */
export const holdsWork = (state: State) => state.example === undefined || state.automatic.length < settings.length;

export const textsOf = ({ document, original, old, setAside, converter }: State) =>
  [document, original?.text, old?.text, setAside?.document, setAside?.old?.text, converter.list].filter(
    (text) => text !== undefined,
  );
