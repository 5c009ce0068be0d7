// Takes the diagram that the manual shows. Usage: screenshot.mjs FILE

import { start } from "./page.mjs";

const site = await start();
const explorer = await site.visit({ viewport: { width: 1440, height: 1030 } });
await explorer.page.evaluate(() => document.fonts.ready);
await explorer.page.screenshot({ path: process.argv[2] });
await site.stop();
