// Package test holds the black-box tests. They build the three programs and drive
// them as users do: by serial ports, HTTP, MQTT and signals.
//
// By default they run on the cloud's embedded broker and SQLite. With the build tag
// "services" the same tests run on Mosquitto and PostgreSQL, and so do those that need a browser.
package test
