-- For wrk: counts the answers of one thread by status and body, and prints the counts at the end.

local threads = {}
seen = {}

function setup(thread)
  table.insert(threads, thread)
end

function response(status, _, body)
  local answer = status .. " " .. body
  seen[answer] = (seen[answer] or 0) + 1
end

function done(summary)
  for answer, count in pairs(threads[1]:get("seen")) do
    print("answer " .. count .. " " .. answer)
  end
  local errors = summary.errors
  print("lost " .. errors.connect + errors.read + errors.write + errors.timeout)
end
