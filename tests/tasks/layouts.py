"""One small plan in each tool's layout: a discount, and then a tax."""

SUPERPOWERS = """\
# Prices Implementation Plan

> **For agentic workers:** Work through this plan task by task.

**Goal:** Amounts are whole cents.

---

### Task 1: Add discount

**Files:**
- Create: `src/checkout/discount.py`
- Test: `tests/test_discount.py`
- Read: `src/checkout/cart.py:1-20`

- [ ] **Step 1: Write the failing test**

```python
# Task 9: only a comment
```

- [ ] **Step 2: Make it pass**

### Task 2: Add tax

**Files:**
- Create: `src/checkout/tax.py` - holds `tax`
- Test: `tests/test_tax.py`

- [ ] **Step 1: Take a tenth**

### Task 3: Check it all

- [ ] **Step 1: Run the tests**

## Self-review

- [ ] 1. Nothing is left open
"""
SPEC_KIT = """\
# Tasks: Prices

**Prerequisites**: plan.md, spec.md. Amounts are whole cents.

## Format: `[ID] [P?] [Story] Description`

- **[P]**: Can run in parallel

## Phase 1: User Story 1 (Priority: P1)

**Goal**: Take a tenth

- [ ] T001 [P] [US1] Add discount in src/checkout/discount.py, tests/test_discount.py
- [ ] T002 [P] [US1] Add tax in src/checkout/tax.py and tests/test_tax.py

**Checkpoint**: Both work

## Phase 2: Polish

- [ ] T003 Check it all, as in quickstart.md

## Notes

- [ ] All tasks name their files
- [ ] T001-T003 are small
"""
KIRO = """\
# Implementation Plan

Amounts are whole cents.

## Tasks

- [ ] 1. Take a tenth
  - [ ] 1.1 Add discount
    - Write `src/checkout/discount.py` and `tests/test_discount.py`
    - _Requirements: 1.1, 2.3_

  - [ ]* 1.2 Add tax
    - Write src/checkout/tax.py and tests/test_tax.py, e.g. as in Node.js
    - _Requirements: 1.2_

- [ ] 2. Check it all
  - Ensure all tests pass

## Notes

- Tasks marked with `*` are optional
"""
LAYOUTS = {"superpowers": SUPERPOWERS, "spec-kit": SPEC_KIT, "kiro": KIRO}
IDS = {
    "superpowers": ["1", "2", "3"],
    "spec-kit": ["T001", "T002", "T003"],
    "kiro": ["1.1", "1.2", "2"],
}
