import { areAsleep, familyOf, writersTo } from "./procfs.js";
import { serversOf } from "./servers.js";
import { stampFiles } from "./stamp-files.js";
import { hasUnread, socketsOf } from "./tcp-table.js";
import { serve } from "./thread.js";

const scans = { areAsleep, familyOf, hasUnread, serversOf, socketsOf, stampFiles, writersTo };

export type Scans = typeof scans;

serve(scans);
