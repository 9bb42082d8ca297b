---@type vim.lsp.Config
return {
  cmd = { "phog", "server" },
  filetypes = { "javascript", "javascriptreact", "typescript", "typescriptreact" },
  root_markers = { { "package.json", "jsconfig.json", "tsconfig.json" }, ".git" },
}
