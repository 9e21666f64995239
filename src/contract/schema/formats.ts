import type { Format } from "ajv";
import { fullFormats } from "ajv-formats/dist/formats.js";

function integers(least: number, most: number): Format {
  return { type: "number", validate: (value: number) => Number.isInteger(value) && value >= least && value <= most };
}

const withoutBreaks = (text: string): string => text.replace(/[\r\n]/g, "");

/** The formats that are checked. */
export const FORMATS: Record<string, Format> = {
  ...fullFormats,
  // That of ajv-formats refuses localhost and private addresses, which is where a service under test lives.
  url: (text: string) => URL.canParse(text),
  // That of ajv-formats is content with one good line, even an empty one.
  byte: (text: string) => /^[A-Za-z\d+/]*={0,2}$/.test(withoutBreaks(text)) && withoutBreaks(text).length % 4 === 0,
  float: { type: "number", validate: (value: number) => Number.isFinite(Math.fround(value)) },
  int8: integers(-128, 127),
  int16: integers(-32_768, 32_767),
  // As doubles, the last values of the 64-bit types are rounded up to these bounds.
  int64: integers(-(2 ** 63), 2 ** 63),
  uint8: integers(0, 255),
  uint16: integers(0, 65_535),
  uint32: integers(0, 2 ** 32 - 1),
  uint64: integers(0, 2 ** 64),
  // Any text is one of these.
  html: true,
  commonmark: true,
};
