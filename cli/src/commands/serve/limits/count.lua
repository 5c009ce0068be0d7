-- The core's `Counter::count`, on Redis's clock, so that the replicas' own clocks may differ. A test holds the two together.
--
-- KEYS[1] holds when the counter will be idle. ARGV is the interval and the burst. Times are in microseconds, and stay
-- below 2^53, up to which Lua's numbers are exact. It returns the wait in milliseconds, or 0 if the request passes.

local MAX_LEAD = 60000000

local time = redis.call("TIME")
local now = time[1] * 1000000 + math.floor(time[2] / 1000) * 1000
local interval = tonumber(ARGV[1])
local span = interval * ARGV[2]

local function keep(idle_at)
  redis.call("SET", KEYS[1], string.format("%.0f", idle_at), "PX", string.format("%.0f", math.ceil((idle_at - now) / 1000)))
end

local idle_at = tonumber(redis.call("GET", KEYS[1])) or 0
if idle_at - now > span + MAX_LEAD then
  idle_at = now + span
  keep(idle_at)
end

local next_idle_at = math.max(now, idle_at) + interval
local excess = next_idle_at - now - span
if excess > 0 then
  return math.ceil(excess / 1000)
end
keep(next_idle_at)
return 0
