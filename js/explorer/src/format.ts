import type { Names } from "#answers";

export const count = (amount: number, one: string, many = `${one}s`) =>
  `${amount.toLocaleString("en")} ${amount === 1 ? one : many}`;

export const prefixes = (amount: number) => count(amount, "prefix", "prefixes");

export function names({ shown, total }: Names): string {
  const more = total - shown.length;
  return shown.join(", ") + (more > 0 ? ` and ${more.toLocaleString("en")} more` : "");
}

/** Such as "2 Jan 2027" and "20:35:09". `Intl.DateTimeFormat` is slow to set up, which would delay the first load. */
function utc(time: number): { date: string; seconds: string; minutes: string } {
  const [, day, month, year, seconds = ""] = new Date(time).toUTCString().split(" ");
  return { date: `${Number(day)} ${month} ${year}`, seconds, minutes: seconds.slice(0, 5) };
}

export const day = (time: number) => utc(time).date;
export const moment = (time: number) => `${day(time)}, ${utc(time).minutes}`;
export const timeOfDay = (time: number) => `${utc(time).seconds} UTC`;

/** For a time to wait for, which must not be rounded down. */
export function noEarlierThan(time: number): string {
  const whole = Math.ceil(time / 1000) * 1000;
  const { date, minutes, seconds } = utc(whole);
  return `${date}, ${whole % MINUTE === 0 ? minutes : seconds} UTC`;
}

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** A length of time, in the largest unit that it holds twice, or exactly once. */
export function duration(length: number): string {
  const units = Object.entries({ year: 365 * DAY, day: DAY, hour: HOUR, minute: MINUTE });
  const [unit, size] = units.find(([, size]) => length >= 2 * size || length === size) ?? ["second", 1000];
  const amount = length / size;
  return count(Number(amount.toFixed(amount < 10 ? 1 : 0)), unit);
}

export function relative(offset: number): string {
  if (offset === 0) return "now";
  return offset > 0 ? `in ${duration(offset)}` : `${duration(-offset)} ago`;
}
