local hints = require("phog.hints")
local line = require("phog.line")
local menu = require("phog.menu")
local mode = require("phog.mode")
local repair = require("phog.repair")

local M = {}

--- The `cmp` to pass to your own `vim.lsp.completion.enable()`.
M.compare = menu.compare

--- Takes the ghost text, and says whether there was any. For an <expr> mapping.
M.take_line = line.take

--- Sets up a buffer that phog has just attached to.
---@param buffer integer
function M.attach(buffer)
  local group = vim.api.nvim_create_augroup("phog.buffer." .. buffer, {})
  mode.follow(buffer, group)
  repair.watch(buffer, group)
  line.watch(buffer, group)
  hints.synchronise(buffer, group)
  if vim.g.phog_menu ~= false then
    menu.offer(buffer, group)
  end
  if vim.g.phog_hints ~= false then
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end
end

return M
