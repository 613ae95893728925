module github.com/rootfix/rootfix

go 1.26.0

require (
	golang.org/x/mod v0.37.0
	golang.org/x/tools v0.47.0
)

require (
	github.com/golangci/plugin-module-register v0.1.2
	golang.org/x/sync v0.21.0 // indirect
)
