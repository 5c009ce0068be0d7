-- For wrk: sends the requests of a file in turn. Each line holds an address, a tab and a User-Agent.

local requests, sent = {}, 0

function init(arguments)
  for line in io.lines(arguments[1]) do
    local address, agent = line:match("([^\t]*)\t(.*)")
    table.insert(requests, wrk.format(nil, nil, { ["X-Forwarded-For"] = address, ["User-Agent"] = agent }))
  end
end

function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end
