import { refresher } from "sailcheck/refresher";
import config from "./sailcheck.toml";

export default { scheduled: refresher(config) };
