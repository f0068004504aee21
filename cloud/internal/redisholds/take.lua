-- KEYS: the slot's hash of bay -> "until booking", and the client's hash of bay -> the same.
-- ARGV: now, until, the keys' life in ms, booking, the client's limit (0 for none), and then the bays.
-- Returns nothing if the bays are now held, 1 if the client has too many, or else the bays that are taken.
local now, life, booking, most = tonumber(ARGV[1]), tonumber(ARGV[3]), ARGV[4], tonumber(ARGV[5])
local wanted = { unpack(ARGV, 6) }

local function anothers(claim)
  if not claim then return false end
  local ends, holder = string.match(claim, '^(%d+) (.+)$')
  return ends ~= nil and tonumber(ends) > now and holder ~= booking
end

local taken = {}
for i, claim in ipairs(redis.call('HMGET', KEYS[1], unpack(wanted))) do
  if anothers(claim) then table.insert(taken, wanted[i]) end
end
if #taken > 0 then return taken end

if most > 0 and redis.call('HLEN', KEYS[2]) + #wanted > most then
  local count, had = #wanted, redis.call('HGETALL', KEYS[2])
  for i = 1, #had, 2 do
    if anothers(had[i + 1]) and redis.call('HGET', KEYS[1], had[i]) == had[i + 1] then
      count = count + 1
    else
      redis.call('HDEL', KEYS[2], had[i])
    end
  end
  if count > most then return 1 end
end

local claims = {}
for _, bay in ipairs(wanted) do
  table.insert(claims, bay)
  table.insert(claims, ARGV[2] .. ' ' .. booking)
end
for _, key in ipairs(KEYS) do
  redis.call('HSET', key, unpack(claims))
  if redis.call('PTTL', key) < life then redis.call('PEXPIRE', key, life) end
end
return {}
