-- Asks `sailcheck serve` about a request. Sends the rejection, or adds the verdict header.

local http = require("socket.http")
local ltn12 = require("ltn12")

local VERIFY = "http://127.0.0.1:8080/verify"

-- In seconds. Keep this timeout above `dns.wait_ms`.
http.TIMEOUT = 1

-- These headers describe one connection, so they are not copied to another.
local FRAMING = { ["connection"] = true, ["content-length"] = true, ["transfer-encoding"] = true, ["expect"] = true }

local function describe(r)
  -- Without this, LuaSocket sends its own User-Agent for a client that sent none.
  local headers = { ["user-agent"] = "" }
  for name, value in pairs(r:headers_in_table()) do
    name = name:lower()
    -- Remove the client's own sailcheck headers. PHP and CGI would also read Sailcheck_Verdict as the verdict.
    if name:gsub("%W", ""):find("^sailcheck") then
      r.headers_in[name] = nil
    elseif name == "connection" and value:lower():find("sailcheck") then
      -- mod_proxy drops every header that `Connection` names, so a client could have its verdict dropped.
      r.headers_in[name] = value:lower():gsub("sailcheck", "-")
    elseif not FRAMING[name] then
      headers[name] = value
    end
  end
  headers["x-forwarded-for"] = r.useragent_ip
  headers["x-forwarded-method"] = r.method
  headers["x-forwarded-proto"] = r.is_https and "https" or "http"
  headers["x-forwarded-host"] = r.headers_in["Host"] or r.server_name
  headers["x-forwarded-uri"] = r.unparsed_uri
  return headers
end

function judge(r)
  -- A rewrite, an error page or an include keeps the verdict of the original request.
  if not r.is_initial_req then return apache2.DECLINED end

  local body = {}
  local answered, status, headers =
    http.request({ url = VERIFY, headers = describe(r), sink = ltn12.sink.table(body), redirect = false })
  if answered and status ~= 200 then
    r.status = status
    r.content_type = headers["content-type"] or "text/plain"
    for name, value in pairs(headers) do
      if not FRAMING[name] then r.headers_out[name] = value end
    end
    r:write(table.concat(body))
    return apache2.DONE
  end

  headers = answered and headers or {}
  r.headers_in["Sailcheck-Verdict"] = headers["sailcheck-verdict"] or 'indeterminate;reasons="no-bundle"'
  r.headers_in["Sailcheck-Grant"] = headers["sailcheck-grant"]
  -- With this header, mod_cache neither answers a granted request nor stores its response.
  if headers["sailcheck-grant"] then r.headers_in["Cache-Control"] = "no-cache, no-store" end
  return apache2.DECLINED
end
