module github.com/tcs-mcp/tcs-mcp/plugins/ssh

go 1.26.0

require github.com/tcs-mcp/tcs-mcp/sdk v0.0.0

replace github.com/tcs-mcp/tcs-mcp/sdk => ../../sdk
