/** How an encoding is named to people. */

/** As in "UTF-8" and "Windows-1252". */
export const encodingName = (charset: string): string =>
  charset.toUpperCase().replace("WINDOWS", "Windows");
