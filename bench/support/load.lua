-- Arguments: the file that holds the body, and a text that every answer must contain.
-- An MCP error has status 200, so wrk's own count of failures would miss it.
local threads = {}
local expected

function setup(thread)
  threads[#threads + 1] = thread
end

function init(args)
  wrk.method = "POST"
  wrk.body = assert(io.open(args[1], "rb")):read("*a")
  expected = args[2]
  wrong = 0
end

function response(status, _, body)
  if status == 200 and body:find(expected, 1, true) then return end
  wrong = wrong + 1
  if wrong == 1 then io.stderr:write(status, " ", body:sub(1, 500)) end
end

function done(summary, latency)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.timeout
  for _, thread in ipairs(threads) do failed = failed + thread:get("wrong") end
  print(string.format('{"calls":%d,"failed":%d,"micros":%d,"p50":%d,"p99":%d}',
    summary.requests, failed, summary.duration, latency:percentile(50), latency:percentile(99)))
end
