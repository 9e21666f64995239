import { chromium } from "playwright-core";
import { findChromium } from "./needs.js";

/** The installed Chromium, headless and with its background traffic off. */
export function launchBrowser() {
  return chromium.launch({
    executablePath: findChromium(),
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
  });
}
