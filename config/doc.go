// Package config parses and checks Boomgate's three TOML files: the gate file
// (wiring), the lot file (policy) and the cloud file.
//
// It works on bytes and touches no file or device. The Parse functions fill in
// defaults, so a program that embeds the agent or the cloud should start from
// their result rather than from a zero struct.
package config
