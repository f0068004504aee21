// Package crc16 is the checksum of Modbus RTU, which signs use too.
package crc16

// Sum returns the CRC-16/MODBUS of data. It goes on the wire low byte first.
func Sum(data []byte) uint16 {
	sum := uint16(0xFFFF)
	for _, b := range data {
		sum ^= uint16(b)
		for range 8 {
			sum = sum>>1 ^ 0xA001*(sum&1)
		}
	}
	return sum
}
