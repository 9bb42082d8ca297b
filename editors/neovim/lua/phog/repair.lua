--- The built-in menu inserts every item at one column, which it takes from the last server. Where two
--- servers' edits start at different columns, that drops or doubles a dot. This puts the text right.
local M = {}

--- What should stand before the cursor once `item` is accepted, or nil where the menu must be left to it.
---@param typed string the text before the cursor when the menu was filled
---@param item lsp.CompletionItem
---@param encoding "utf-8"|"utf-16"|"utf-32"
---@return string?
local function intended(typed, item, encoding)
  local edit = item.textEdit
  local text = edit and edit.newText or item.insertText or item.label
  if item.insertTextFormat == vim.lsp.protocol.InsertTextFormat.Snippet or text:find("\n") then
    return nil
  end
  if not edit then
    return typed:sub(1, vim.fn.match(typed, [[\k*$]])) .. text
  end
  local start = (edit.range or edit.insert).start
  if start.line ~= vim.fn.line(".") - 1 then
    return nil
  end
  return typed:sub(1, vim.str_byteindex(typed, encoding, start.character, false)) .. text
end

---@return string
local function before_cursor()
  return vim.api.nvim_get_current_line():sub(1, vim.fn.col(".") - 1)
end

---@param buffer integer
---@param group integer
function M.watch(buffer, group)
  local typed ---@type string?
  vim.api.nvim_create_autocmd("LspRequest", {
    group = group,
    buffer = buffer,
    callback = function(event)
      local request = event.data.request
      if request.method == "textDocument/completion" and request.type == "pending" then
        typed = before_cursor()
      end
    end,
  })
  -- This comes before Neovim's own CompleteDone, which drops an item's imports if the text changes after it.
  vim.api.nvim_create_autocmd("CompleteDonePre", {
    group = group,
    buffer = buffer,
    callback = function()
      local origin = vim.tbl_get(vim.v.completed_item, "user_data", "nvim", "lsp")
      local client = origin and vim.lsp.get_client_by_id(origin.client_id)
      local wanted = typed and client and intended(typed, origin.completion_item, client.offset_encoding)
      local actual = before_cursor()
      if wanted and wanted ~= actual and vim.endswith(actual, vim.v.completed_item.word) then
        local row = vim.fn.line(".")
        vim.api.nvim_buf_set_text(buffer, row - 1, 0, row - 1, #actual, { wanted })
        vim.api.nvim_win_set_cursor(0, { row, #wanted })
      end
    end,
  })
end

return M
