export type { BridgeOptions } from "./options.js";
export { type Bridge, startBridge } from "./start.js";
