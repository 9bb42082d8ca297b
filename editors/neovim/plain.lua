-- phog without the plugin: copy these lines into init.lua.
vim.lsp.config("phog", {
  cmd = { "phog", "server" },
  filetypes = { "javascript", "javascriptreact", "typescript", "typescriptreact" },
  root_markers = { { "package.json", "jsconfig.json", "tsconfig.json" }, ".git" },
  -- Change this to "beside" if you also run a TypeScript server, though the plugin does better there.
  settings = { phog = { completion = { mode = "alone" } } },
})
vim.lsp.enable("phog")
vim.lsp.inlay_hint.enable()

-- The built-in menu. Leave the rest out if you use a completion plugin.
vim.opt.completeopt:append({ "menuone", "noselect" })
vim.api.nvim_create_autocmd("LspAttach", {
  callback = function(event)
    vim.lsp.completion.enable(true, event.data.client_id, event.buf, { autotrigger = true })
  end,
})
