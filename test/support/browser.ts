import { chromium } from "playwright-core";
import { which } from "./needs.js";

/** The installed Chromium, headless and with its background traffic off. */
export function launchBrowser() {
  return chromium.launch({
    executablePath: which("chromium", "chromium-browser", "google-chrome"),
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
  });
}
