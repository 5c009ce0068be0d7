import { Hono } from "hono";
import { guard } from "sailcheck/hono";
import { report, valuesIn, viewsOf } from "./report.mjs";

export const application = (bundle, upgrade = (c) => c.notFound()) =>
  new Hono()
    .use("/echo/early", (c, next) => c.req.text().then(next))
    .use(guard({ bundle }))
    .get("/socket", upgrade)
    .post("/echo/*", async (c) => c.text(await c.req.text()))
    .all("*", (c) => {
      // A copy is what `fetch(c.req.raw)` would send on.
      const views = [Object.entries(c.req.header()), new Request(c.req.raw).headers].map(valuesIn);
      return c.text(report([...views, ...(c.env.incoming ? viewsOf(c.env.incoming) : [])], c.var.sailcheck));
    });
