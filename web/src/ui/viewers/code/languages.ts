/** Grammars, each fetched when a file first needs it. */

import { LanguageDescription, type LanguageSupport } from "@codemirror/language";
import { languages } from "@codemirror/language-data";
import { baseName } from "../../../model/paths/names";

/** The language that a file's name suggests. */
export function languageOfFile(path: string): LanguageDescription | null {
  const name = baseName(path);
  return (
    LanguageDescription.matchFilename(languages, name) ??
    LanguageDescription.matchFilename(languages, name.toLowerCase())
  );
}

/** By a name or an extension, as after the fence of a block in Markdown. */
export function languageNamed(name: string): LanguageDescription | null {
  return (
    LanguageDescription.matchLanguageName(languages, name, false) ?? languageOfFile(`a.${name}`)
  );
}

/** Text reads well enough without colours, so a grammar that can't be fetched is no error. */
export async function loadLanguage(
  language: LanguageDescription | null,
): Promise<LanguageSupport | undefined> {
  return language?.load().catch(() => undefined);
}
