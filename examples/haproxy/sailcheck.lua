-- `http-request lua.sailcheck ADDRESS:PORT` asks `sailcheck serve` about a request. Sends the rejection, or adds the verdict header.

-- Keep this timeout above `dns.wait_ms`.
local TIMEOUT_SECONDS = 1

-- These headers describe one connection, so they are not copied to another.
local FRAMING = { ["connection"] = true, ["content-length"] = true, ["transfer-encoding"] = true }

local function describe(txn)
  local lines = { "GET /verify HTTP/1.0" }
  for name, values in pairs(txn.http:req_get_headers()) do
    -- Remove the client's own sailcheck headers. PHP and CGI would also read Sailcheck_Verdict as the verdict.
    if name:gsub("%W", ""):find("^sailcheck") then
      txn.http:req_del_header(name)
    elseif not FRAMING[name] then
      for index = 0, #values do table.insert(lines, name .. ": " .. values[index]) end
    end
  end
  -- serve reads the last line of each header, so these override any that the client sent.
  table.insert(lines, "X-Forwarded-For: " .. txn.sf:src())
  table.insert(lines, "X-Forwarded-Method: " .. txn.sf:method())
  table.insert(lines, "X-Forwarded-Proto: " .. (txn.sf:ssl_fc() == "1" and "https" or "http"))
  table.insert(lines, "X-Forwarded-Host: " .. txn.sf:req_fhdr("host"))
  table.insert(lines, "X-Forwarded-Uri: " .. txn.sf:url())
  return table.concat(lines, "\r\n") .. "\r\n\r\n"
end

-- Returns nil while serve is down.
local function ask(address, request)
  local socket = core.tcp()
  socket:settimeout(TIMEOUT_SECONDS)
  local text = socket:connect(address) and socket:send(request) and socket:receive("*a")
  socket:close()
  local status, head, body = (text or ""):match("^HTTP/1%.%d (%d+)(.-)\r\n\r\n(.*)")
  if not status then return end
  local headers = {}
  for name, value in head:gmatch("\n([^:]+): ([^\r]*)") do
    if not FRAMING[name] then headers[name] = { value } end
  end
  return { status = tonumber(status), headers = headers, body = body }
end

core.register_action("sailcheck", { "http-req" }, function(txn, address)
  local answer = ask(address, describe(txn))
  if answer and answer.status ~= 200 then return txn:done(txn:reply(answer)) end

  local headers = answer and answer.headers or {}
  local verdict, grant = headers["sailcheck-verdict"], headers["sailcheck-grant"]
  txn.http:req_add_header("Sailcheck-Verdict", verdict and verdict[1] or 'indeterminate;reasons="no-bundle"')
  if grant then
    txn:set_var("txn.sailcheck_grant", grant[1])
    txn.http:req_add_header("Sailcheck-Grant", grant[1])
  end
end, 1)
