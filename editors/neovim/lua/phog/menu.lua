--- Turns on the built-in completion menu, in phog's order, for those who have no other.
local M = {}

local COMPLETION_PLUGINS = { "blink.cmp", "cmp", "mini.completion", "coq" }

---@return string? name of the loaded plugin that draws its own menu
function M.other_plugin()
  return vim.iter(COMPLETION_PLUGINS):find(function(name)
    return package.loaded[name] ~= nil
  end)
end

---@param match table an entry of the menu; see |complete-items|
---@return string
local function sort_key(match)
  local item = vim.tbl_get(match, "user_data", "nvim", "lsp", "completion_item")
  -- Words from other sources go last.
  return item and (item.sortText or item.label) .. "\0" .. item.label or "\255" .. match.word
end

--- Orders the items of all servers together, where Neovim would list one server after another.
---@param a table
---@param b table
---@return boolean
function M.compare(a, b)
  return sort_key(a) < sort_key(b)
end

---@param buffer integer the current buffer
local function enable(buffer)
  -- Neovim's default inserts the first item unasked, which would garble what is typed after a dot.
  local flags = vim.split(vim.o.completeopt, ",", { trimempty = true })
  if not vim.list_contains(flags, "noinsert") and not vim.list_contains(flags, "noselect") then
    vim.bo[buffer].completeopt = table.concat(vim.list_extend(flags, { "menuone", "noselect" }), ",")
  end
  -- Only a buffer's first call sets the options, so the user's own call has the last word.
  for _, client in ipairs(vim.lsp.get_clients({ bufnr = buffer, method = "textDocument/completion" })) do
    vim.lsp.completion.enable(true, client.id, buffer, { autotrigger = true, cmp = M.compare })
  end
end

---@param buffer integer
---@param group integer
function M.offer(buffer, group)
  -- Completion plugins are often loaded on entering Insert mode, so the choice waits until after that.
  local enable_if_inserting = vim.schedule_wrap(function()
    if vim.api.nvim_get_current_buf() == buffer and vim.fn.mode() == "i" and not M.other_plugin() then
      enable(buffer)
    end
  end)
  enable_if_inserting()
  vim.api.nvim_create_autocmd({ "InsertEnter", "LspAttach" }, {
    group = group,
    buffer = buffer,
    callback = function()
      enable_if_inserting()
    end,
  })
end

return M
