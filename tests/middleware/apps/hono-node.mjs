import { createAdaptorServer } from "@hono/node-server";
import { application } from "./hono.mjs";
import { listen } from "./report.mjs";

listen(createAdaptorServer(application(process.env.BUNDLE)));
