-- KEYS: the slot's hash. ARGV: a booking, and then its bays.
for i = 2, #ARGV do
  local claim = redis.call('HGET', KEYS[1], ARGV[i])
  if claim and string.match(claim, ' (.+)$') == ARGV[1] then redis.call('HDEL', KEYS[1], ARGV[i]) end
end
return 0
